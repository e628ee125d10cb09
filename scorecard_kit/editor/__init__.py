"""The bin editor: a page for shaping the bins by hand, and the saving of its edits."""
