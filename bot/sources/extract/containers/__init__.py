"""Files that hold other files: ZIP archives, emails and e-books. `parts` joins their members into one `Content`."""
