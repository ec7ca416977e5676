/* Parses a document and reads an attribute. With `leak`, the attribute's copy is not freed. */
#include "../case.h"

#include <libxml/parser.h>

int main(int argc, char **argv)
{
    static const char text[] = "<mesh unit='kilometres from the equator'><cell/><cell/></mesh>";
    bool leak = asked(argc, argv, "leak");

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        xmlDoc *document = use(xmlReadMemory(text, sizeof text - 1, "mesh.xml", NULL, 0));
        xmlChar *unit = use(xmlGetProp(xmlDocGetRootElement(document), BAD_CAST "unit"));

        if (!leak)
            xmlFree(unit);
        xmlFreeDoc(document);
        memslope_tick();
    }
    return 0;
}
