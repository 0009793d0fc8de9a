"""Places posts in areas: by their points, their boxes, the names in their text and their threads."""
