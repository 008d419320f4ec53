"""Hands logs to other systems: Parquet, a Ray cluster, OpenTelemetry and lnav."""
