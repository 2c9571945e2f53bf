"""Footnote: a Slack research bot whose answers can be checked sentence by sentence."""
