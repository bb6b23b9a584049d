page: true     # write report.html
figures: null  # pdf or svg: also save each of its plots in figures/
