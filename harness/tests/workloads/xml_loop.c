/* usage: xml_loop ITERATIONS. Parses an XML document of 200 records from memory, and frees it. */
#include "workload.h"

#include <libxml/parser.h>
#include <memslope.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    static char text[1 << 16];
    int length = sprintf(text, "<run>");

    for (int i = 0; i < 200; i++)
        length += sprintf(text + length,
                          "<step id=\"%d\" unit=\"s\"><name>step number %d</name>"
                          "<v>%d.25</v></step>",
                          i, i, i * 37);
    length += sprintf(text + length, "</run>");

    long n = memslope_begin(argument_or(argc, argv, 1, 1000));
    for (long i = 0; i < n; i++) {
        xmlDoc *document = xmlReadMemory(text, length, "run.xml", NULL, XML_PARSE_NONET);
        if (!document)
            return EXIT_FAILURE;
        xmlFreeDoc(document);
        memslope_tick();
    }
    xmlCleanupParser();
    return 0;
}
