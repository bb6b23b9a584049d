# Each variable is a list, or low:high:step. Only NACA sections are kept: 624 designs.
pivot: '0:50:2'                     # % of chord
thickness: [6, 9, 12, 15, 18, 24]   # % of chord
camber_position: [0, 4]             # tenths of chord
camber: [0, 1, 2, 4]                # % of chord
