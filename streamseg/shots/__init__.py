"""Shot boundaries and keyframes, found in one pass over a stream of frames."""
