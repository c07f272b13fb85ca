"""The file formats that streamseg writes."""
