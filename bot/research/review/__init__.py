"""The checks that run after a report is posted: the snippet check and the second reader."""
