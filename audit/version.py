"""The release number. A manifest made by another release is scanned again."""

VERSION = "0.2.0"
