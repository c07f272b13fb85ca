"""Reading and writing video. The only part of streamseg that uses PyAV."""
