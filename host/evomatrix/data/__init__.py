"""Users' data: reading their files, and matching what is in them to a model.

`read` takes a vector from a CSV file to a `Dataset`, through these in turn:

    sources        which files, and what an index says of them
    number_file    makes a `table` of each file:
        text           bytes to lines
        serial_log     takes off what a terminal or a sketch put round the numbers
        delimiters     lines to cells
        header         where the rows start; `columns` names and types what is under it
        rows           cells to numbers, as `cells` reads each
    assemble       makes one `dataset` of the tables:
        roles          which columns are features
        bad_lines      refuses or skips them
        labels         from a column, or from `file_labels`; `spelling` evens them out
        recordings     their starts and their rate, with `clock`

Strings of symbols go through `string_file`, `alphabets` and `strings` instead, and data in memory
through `arrays`. `live` parses lines as they arrive, and `hand_written` reads rules and indexes.
`windows` and `numeric_labels` then turn a dataset into what one model takes.
"""
