"""Read a table as series.

Text becomes a `Table` (``line_formats``, ``dialect``, ``header``, ``parser``), its columns get
roles (``column_roles``, ``layout``), and the roles give series (``wide``, or ``long``).

Options, column names, column types and a format's conventions decide each step. Statistics of the
values are in ``statistics``, and can only cause a refusal.
"""
