// Numbers, written and read as cutline/formatting.py does it.

function decimals(value) {
  const size = Math.abs(value);
  if (size >= 10) return size >= 1000 || Number.isInteger(size) ? 0 : size >= 100 ? 1 : 2;
  if (!(size > 0 && size < 1)) return 3;
  const needed = size < 0.5 ? 1 - Math.floor(Math.log10(size)) : -Math.floor(Math.log10(2 * (1 - size)));
  return Math.min(Math.max(needed, 3), 6);
}

function written(value, places = decimals(value)) {
  if (Number.isNaN(value)) return "undefined";
  if (Math.abs(value) >= 1e15 || (value && Math.abs(value) < 1e-5)) return value.toExponential(1);
  if (value > 1 - 1e-6 && value < 1) return ">0.999999";
  const digits = { minimumFractionDigits: places, maximumFractionDigits: places };
  return value.toLocaleString("en", { ...digits, roundingMode: "halfEven", signDisplay: "negative" });
}

const rounded = (value, digits) => value.toLocaleString("en", { maximumSignificantDigits: digits });
const percent = (share) => `${rounded(100 * share, 3)}%`;

// `0.9`, `90%` or `1e-3`. Anything else is NaN, as is `1,5`, which has two readings.
function typedNumber(text) {
  const parts = /^([-+]?(?:\d+\.?\d*|\.\d+|inf))(?:e([-+]?\d+))?\s*(%?)$/i.exec(text.trim().replace("−", "-"));
  if (!parts) return NaN;
  const [, digits, exponent = 0, percentSign] = parts;
  if (/inf/i.test(digits)) return digits.startsWith("-") ? -Infinity : Infinity;
  return Number(`${digits}e${exponent - (percentSign ? 2 : 0)}`);
}
