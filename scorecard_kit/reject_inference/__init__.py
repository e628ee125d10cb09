"""Reject inference. Each method takes accepts, rejects and a first card, and gives a weighted Sample."""

from scorecard_kit.reject_inference.methods import fuzzy_augmentation, hard_cutoff, parcelling, reweighting

__all__ = ["fuzzy_augmentation", "hard_cutoff", "parcelling", "reweighting"]
