select experiment_no, settings, settled from {{ contents }} as contents
