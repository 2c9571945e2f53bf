"""Pure text handling that several layers share: URLs, Markdown, control characters."""
