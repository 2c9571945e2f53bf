"""The limits on one file, together with all the files that it holds, and the size of the worker pool."""

PAGES = 3_000  # or slides, or sheets, or the parts of an archive or an email
SCANNED_PAGES = 100  # that are drawn to be transcribed
UNSURE_PAGES = 20  # that are drawn because their tables' columns are unsure
CHARACTERS = 20_000_000
HEADINGS = 5_000  # A longer outline loses its deepest levels.
LINKS = 100
LINK_CHARACTERS = 4_000
LINKED_PAGES = 100  # A PDF's links are read from its first pages only, since cross-references make that slow.
UNPACKED_BYTES = 300 * 2**20
NESTING = 4  # archives and emails within each other, counting the outermost
PIXELS = 120_000_000
SECONDS = 60.0
MEMORY_BYTES = 1536 * 2**20  # a worker's address space

WORKERS = 4
WORKERS_PER_PERSON = 3
WORKERS_FOR_LARGE_FILES = 2
LARGE_FILE_BYTES = 2**20
IDLE_SECONDS = 300.0
