"""ChartBench-E."""
