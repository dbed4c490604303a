"""From scored replies to reports: intervals, slices, comparisons, stability and findings."""
