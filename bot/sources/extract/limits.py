"""What one file may cost."""

PAGES = 3_000  # or slides, or sheets
SCANNED_PAGES = 20
PICTURE_PAGE_SHARE = 0.1  # of a text's pages; fewer picture-only ones are counted, not shown
CHARACTERS = 20_000_000
HEADINGS = 5_000  # beyond it the outline loses its deepest levels
LINKS = 100
LINK_CHARACTERS = 4_000
LINKED_PAGES = 100  # of a PDF, whose cross-references are links too and slow to go through
UNPACKED_BYTES = 300 * 2**20
PIXELS = 120_000_000
SECONDS = 60.0
MEMORY_BYTES = 1536 * 2**20  # a worker's address space

WORKERS = 4
WORKERS_FOR_LARGE_FILES = 2
LARGE_FILE_BYTES = 2**20
IDLE_SECONDS = 300.0
