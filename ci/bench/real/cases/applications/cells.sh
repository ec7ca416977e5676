#!/bin/sh
# Usage: cells.sh COUNT. Writes cells.xml, with that many elements.
{
    echo '<mesh>'
    seq -f '<cell id="%.0f">water</cell>' "$1"
    echo '</mesh>'
} >cells.xml
