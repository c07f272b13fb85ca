"""Finding shots and objects by example, and shots that several files share."""
