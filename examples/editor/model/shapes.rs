//! What the user draws.

use objc_core::prelude::*;

use super::canvas::Canvas;
use super::controls::Button;
use super::geometry::Rect;
use super::svg::{Drawn, Svg};
use super::view::View;

#[objc_class]
pub struct Shape {
    base: View,
}

#[objc_methods]
impl Shape {
    pub fn new(frame: Rect, fill: &'static str) -> Self {
        Self { base: View::new(frame, fill) }
    }

    /// An action that only a selected shape answers.
    pub fn delete(&self, _sender: &Button) {
        msg_send![self.enclosing::<Canvas>(), remove: self];
    }
}

#[objc_class]
pub struct Rectangle {
    pub base: Shape,
}

#[objc_class]
pub struct Ellipse {
    pub base: Shape,
}

#[objc_methods]
impl Ellipse {
    #[overrides]
    pub fn draw(&self, svg: &mut Svg) -> Drawn {
        let Rect { width, height, .. } = self.frame();
        let (x, y) = (width / 2, height / 2);
        svg.shape("ellipse", &[("cx", &x), ("cy", &y), ("rx", &x), ("ry", &y)])
    }
}

#[objc_class]
pub struct Triangle {
    pub base: Shape,
}

#[objc_methods]
impl Triangle {
    #[overrides]
    pub fn draw(&self, svg: &mut Svg) -> Drawn {
        let Rect { width, height, .. } = self.frame();
        let points = format!("0,{height} {},0 {width},{height}", width / 2);
        svg.shape("polygon", &[("points", &points)])
    }
}
