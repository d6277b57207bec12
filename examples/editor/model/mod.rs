//! The editor's classes. A window holds a toolbar and a canvas, which hold buttons and shapes.
//! All of them are local classes, as a user interface stays on one thread.
//!
//! ```text
//! View            a frame, children, a weak parent, and the responder chain
//! ├─ Window       routes the mouse, and knows the first responder
//! ├─ Canvas       the document: undoable edits, a selection and a delegate
//! ├─ Label
//! │  └─ Button    sends an action to a target, or up the responder chain
//! └─ Shape        gets shadows from a category
//!    ├─ Rectangle
//!    ├─ Ellipse
//!    └─ Triangle
//! ```

pub mod canvas;
pub mod controls;
pub mod geometry;
pub mod shadows;
pub mod shapes;
pub mod svg;
pub mod undo;
pub mod view;
