//! A plug-in with types of its own, whose source the tests edit between builds.

use std::str::FromStr;

use api::{Animal, log};
use objc_core::prelude::*;

objc_core::bundle!(api);

const BUILD: &str = "first";

#[derive(Clone, Debug, Default)]
struct Spot {
    x: u64,
}

impl FromStr for Spot {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        log(&format!("{BUILD} parser"));
        let x = text.parse().map_err(|_| "no number")?;
        Ok(Self { x, ..Self::default() })
    }
}

#[objc_category(Walking)]
impl Animal {
    pub fn walk(&self, spot: Spot) -> String {
        format!("{BUILD} walk to {}", spot.x)
    }

    pub fn follow(&self, _guide: Id<dyn Guide>) {}
}

#[objc_protocol]
pub trait Guide {}

#[derive(Default)]
struct Legend {
    scale: u32,
}

#[derive(Default)]
struct Scratch {
    marks: u8,
}

#[objc_class]
struct Map {
    base: Object,
    legend: Ivar<Option<Box<Legend>>>,
}

impl Default for Map {
    fn default() -> Self {
        log(&format!("{BUILD} default"));
        Self { base: Object::new(), legend: Ivar::default() }
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        log(&format!("{BUILD} drop"));
    }
}

#[objc_methods]
impl Map {
    #[init]
    fn drawn(&self) {
        log(&format!("{BUILD} init"));
    }

    #[dealloc]
    fn torn(&self) {
        log(&format!("{BUILD} dealloc"));
    }

    pub fn scratch_id(&self) -> String {
        format!("{:?}", std::any::TypeId::of::<Scratch>())
    }
}
