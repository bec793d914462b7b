"""The record of a validation: its facts, as JSON, as text and as a page."""
