"""Taking the entropy client's samples."""
