"""The gate: whatever the caller passes becomes checked arrays here, once."""
