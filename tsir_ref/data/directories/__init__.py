"""A directory of recordings.

`listing` finds the files, `sensors` groups them into recordings, `time_join` joins a recording's
files, `path_labels` takes labels from the paths, and `reader` makes one data set of them all.
"""
