/* Makes a table for Lua to collect. With `leak`, a reference in the registry keeps it. */
#include "../case.h"

#include <lauxlib.h>
#include <lua.h>

int main(int argc, char **argv)
{
    bool leak = asked(argc, argv, "leak");
    lua_State *lua = luaL_newstate();

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        REQUIRE(luaL_dostring(lua, "return {1, 2, 3, 4, name = 'cell'}") == LUA_OK);
        int reference = luaL_ref(lua, LUA_REGISTRYINDEX);

        if (!leak)
            luaL_unref(lua, LUA_REGISTRYINDEX, reference);
        memslope_tick();
    }
    lua_close(lua);
    return 0;
}
