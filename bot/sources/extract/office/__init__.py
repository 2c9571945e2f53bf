"""Word and PowerPoint files, and the zip container that .xlsx files share with them."""
