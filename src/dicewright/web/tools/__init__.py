"""A module for each tab. Its `handle_request(fields)` calls the library, and returns the command's JSON."""
