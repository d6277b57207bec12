//! Points and rectangles: plain values, which messages carry as they are.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    pub fn offset(self, by: Point) -> Self {
        Self { x: self.x + by.x, y: self.y + by.y, ..self }
    }

    /// `point` as seen from this rectangle's corner, if it is inside.
    pub fn locate(self, point: Point) -> Option<Point> {
        let (x, y) = (point.x - self.x, point.y - self.y);
        ((0..self.width).contains(&x) && (0..self.height).contains(&y)).then_some(Point { x, y })
    }
}
