//! The guarded library gives what Lua's own does.

use crate::game::Game;

/// Runs `source` as a mod and in a plain state, and compares the lines that its `run` returns.
#[track_caller]
fn agrees_with_lua(source: &str) {
    let game = Game::new();
    game.mods.set_limits(objc_lua::Limits { time: None, ..Default::default() });
    game.load("library", source);
    let guarded: Vec<String> = game.mods.call("library", "run", ()).unwrap();
    let plain: Vec<String> =
        objc_lua::mlua::Lua::new().load(format!("{source} return run()")).eval().unwrap();
    assert!(guarded.len() == plain.len() && !plain.is_empty());
    for (guarded, plain) in guarded.iter().zip(&plain) {
        assert_eq!(guarded, plain);
    }
}

const RECORD: &str = r#"
    local lines = {}
    local function record(label, ok, ...)
      local words = table.pack(...)
      for i = 1, words.n do words[i] = tostring(words[i]) end
      lines[#lines + 1] = label .. " " .. (ok and table.concat(words, ",") or "fails")
    end
    local seed = 1
    local function any(list)
      seed = (seed * 1103515245 + 12345) % (1 << 31)
      return list[seed // 65536 % #list + 1]
    end
"#;

#[test]
fn searches() {
    let run = r#"
        local items = { "a", "b", ".", "*", "+", "-", "?", "(", ")", "()", "%", "%a", "%S", "%1", "%b()",
          "%f[a]", "[", "]", "[^a]", "[a-%]]", "^", "$" }
        function run()
          for _ = 1, 2000 do
            local text = any{ "", "a", "aab", "(a) b]", "ab ab", "a.^$" }
            local pattern = any(items) .. any(items) .. any{ "", "", any(items) .. any(items) }
            local start, label = any{ 1, 0, 2, -1, -99, 99 }, text .. " " .. pattern
            record(label, pcall(string.find, text, pattern, start, any{ false, false, true }))
            record(label, pcall(string.match, text, pattern, start))
            record(label, pcall(string.gsub, text, pattern, "<%0>", start))
            record(label, pcall(function() return text:gmatch(pattern, start)() end))
          end
          return lines
        end"#;
    agrees_with_lua(&format!("{RECORD}{run}"));
}

#[test]
fn tables_and_coroutines() {
    let run = r#"
        function run()
          local list = {}
          for step = 1, 500 do
            local at = any{ -1, 0, 1, 2, #list, #list + 1, #list + 2, 1.5 }
            local change = any{
              function() return table.insert(list, at, step) end,
              function() return table.insert(list, step) end,
              function() return table.remove(list, at) end,
              function() return table.remove(list) end,
              function() return table.sort(list, any{ false, function(a, b) return a > b end } or nil) end,
              function() return table.concat(list, "-", at) end,
            }
            record(table.concat(list, " ") .. " @" .. at, pcall(change))
          end

          local counter = coroutine.wrap(function(a) return coroutine.yield(a, nil, 3) end)
          record("yield", true, counter(1))
          record("return", true, counter(4, 5))
          record("dead", pcall(counter))
          local problem = {}
          record("error", true, select(2, coroutine.resume(coroutine.create(error), problem)) == problem)
          record("handler", true, xpcall(error, function(it) return it + 1 end, 1))
          return lines
        end"#;
    agrees_with_lua(&format!("{RECORD}{run}"));
}
