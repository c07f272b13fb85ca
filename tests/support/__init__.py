"""What the tests share: programs, servers, processes and footage."""
