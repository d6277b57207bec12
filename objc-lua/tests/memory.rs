//! Memory stays flat. This is one test in a process of its own, since it reads the resident size.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use objc_core::prelude::*;
use objc_lua::mlua::Lua;
use objc_lua::{Limits, Mods};

static ALIVE: AtomicUsize = AtomicUsize::new(0);

#[objc_class]
#[derive(Default)]
struct Cell {
    base: Object,
    #[property]
    pub size: Ivar<u32>,
}

#[objc_methods]
impl Cell {
    pub fn touch(&self) -> u32 {
        0
    }

    #[init]
    fn born(&self) {
        ALIVE.fetch_add(1, Relaxed);
    }

    #[dealloc]
    fn died(&self) {
        ALIVE.fetch_sub(1, Relaxed);
    }
}

const CELLS: &str = r#"
    function objc.Cell:touch() return 1 end
    objc.wrap(objc.Cell, "set_size", function(original, self, size) original(self, size) end)

    local Selfish = objc.class("Selfish", objc.Cell)
    function Selfish:touch()
      self.me, self.touches = { self }, (self.touches or 0) + 1
      return self.touches
    end

    local Vain = objc.class("Vain", objc.Cell)
    function Vain:touch()
      objc.observe(self, "size", function() return self end)
      return 1
    end

    own = Selfish.new()
    own:touch()
    objc.observe(own, "size", function() end)
"#;

/// Takes `steps` steps, and checks that the last nine tenths add nothing to speak of.
fn stays_flat(what: &str, steps: usize, mut step: impl FnMut()) {
    let resident = || memory_stats::memory_stats().expect("the resident size").physical_mem;
    (0..steps / 10).for_each(|_| step());
    let before = resident();
    for _ in steps / 10..steps {
        step();
        assert!(ALIVE.load(Relaxed) < 5_000, "{what}: objects pile up");
    }
    let growth = resident().saturating_sub(before);
    assert!(growth < 2 << 20, "{what}: {growth} bytes more");
}

#[test]
fn memory_is_flat() {
    // A debug build would take minutes.
    let (objects, reloads) =
        if cfg!(debug_assertions) { (10_000, 300) } else { (1_000_000, 10_000) };

    let lua = Lua::new();
    let mods = Mods::new(&lua).unwrap();
    mods.set_limits(Limits { time: None, ..Limits::default() });
    mods.on_error(|error| panic!("{error}"));
    mods.expose(Class::of::<Cell>()).unwrap();
    mods.load("cells", CELLS).unwrap();
    let new =
        |class| Id::downcast::<Cell>(Class::named(class).unwrap().instantiate().unwrap()).unwrap();
    let survivor = new("Selfish");
    assert_eq!(survivor.touch(), 1);

    stays_flat("plain objects", objects, || assert_eq!(new("Cell").touch(), 1));
    stays_flat("objects in their own state", objects, || assert_eq!(new("Selfish").touch(), 1));
    stays_flat("objects that observe themselves", objects, || assert_eq!(new("Vain").touch(), 1));
    stays_flat("reloads", reloads, || mods.load("cells", CELLS).unwrap());

    assert_eq!(survivor.touch(), 2);
    drop(survivor);
    mods.collect().unwrap();
    assert_eq!(ALIVE.load(Relaxed), 1);
    mods.unload("cells").unwrap();
    mods.collect().unwrap();
    assert_eq!(ALIVE.load(Relaxed), 0);
}
