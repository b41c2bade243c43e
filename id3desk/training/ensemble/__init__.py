"""Binned features, compact binary trees and the random forest."""
