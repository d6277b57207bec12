//! A feature that no other module knows of: state, an undoable action and drawing, all by category.

use objc_core::prelude::*;

use super::canvas::Canvas;
use super::controls::Button;
use super::geometry::{Point, Rect};
use super::shapes::Shape;
use super::svg::{Drawn, Svg};

static HAS_SHADOW: AssociatedKey<bool> = AssociatedKey::new();

#[objc_category(Shadows)]
impl Shape {
    pub fn has_shadow(&self) -> bool {
        self.associated(&HAS_SHADOW).unwrap_or(false)
    }

    /// An action, which the responder chain finds like any other. It is its own inverse.
    pub fn toggle_shadow(&self, sender: &Button) {
        self.set_associated(&HAS_SHADOW, !self.has_shadow());
        if let Some(canvas) = self.enclosing::<Canvas>() {
            canvas.history.on_undo(invocation![self, toggle_shadow: sender]);
        }
    }

    #[overrides]
    pub fn render(&self, svg: &mut Svg) -> Drawn {
        if self.has_shadow() {
            let Rect { x, y, .. } = self.frame().offset(Point { x: 5, y: 5 });
            let transform = format!("translate({x} {y})");
            svg.element(
                "g",
                &[("transform", &transform), ("fill", &"black"), ("opacity", &0.3)],
                |svg| self.draw(svg),
            )?;
        }
        msg_send![super(self), render: svg]
    }
}
