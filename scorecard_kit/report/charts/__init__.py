"""Each chart, defined once for the workbooks and for `plots`."""
