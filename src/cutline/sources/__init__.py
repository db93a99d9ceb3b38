"""Where rows come from: frames, files and distributed engines."""
