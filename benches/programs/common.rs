//! The constants and plain values that the Rust variants share.

/// Martin Richards's simulation of an operating system's scheduler.
pub mod richards {
    /// The bits of a task's state.
    pub const HAS_PACKET: i64 = 1;
    pub const WAITING: i64 = 2;
    pub const HELD: i64 = 4;

    pub const DATA_LENGTH: usize = 4;

    /// How often the idle task runs.
    pub fn rounds(size: usize) -> i64 {
        1000 * size as i64
    }

    /// Holds the counts of queued packets and of held tasks to the published ones.
    pub fn check(size: usize, queued: i64, held: i64) -> u64 {
        let published = match size {
            1 => (2322, 928),
            10 => (23246, 9297),
            _ => panic!("no counts are published for the size {size}"),
        };
        assert_eq!((queued, held), published);
        (queued + held) as u64
    }

    /// The idle task's shift register.
    pub fn next_seed(seed: i64) -> i64 {
        if seed & 1 == 0 { seed >> 1 } else { (seed >> 1) ^ 0xD008 }
    }
}

/// The incremental constraint solver of Freeman-Benson, Maloney and Borning.
pub mod deltablue {
    /// Strengths. The greater wins.
    pub const WEAKEST: i64 = 0;
    pub const NORMAL: i64 = 2;
    pub const STRONG_DEFAULT: i64 = 3;
    pub const PREFERRED: i64 = 4;
    pub const REQUIRED: i64 = 6;

    /// Which way a binary constraint flows.
    pub const UNSATISFIED: i64 = 0;
    pub const FORWARD: i64 = 1;
    pub const BACKWARD: i64 = 2;

    /// How many constraints each of the two tests has.
    pub fn length(size: usize) -> i64 {
        100 * size as i64
    }
}

/// Windows of nested rows and columns, with labels and buttons for leaves.
pub mod views {
    pub const DEPTH: u32 = 6;
    pub const FAN_OUT: usize = 4;
    pub const VIEWS_PER_WINDOW: usize = 5461;
    pub const SCREEN: Rect = Rect { x: 0.0, y: 0.0, width: 4096.0, height: 4096.0 };

    /// Some windows. Each phase returns a sum that depends on all of its work.
    pub trait Scene {
        fn build(windows: usize) -> Self;
        fn view_count(&self) -> usize;
        fn lay_out(&self) -> u64;
        fn hit_test(&self) -> u64;
        fn bubble(&self) -> u64;
    }

    /// As [`Program::populate`](crate::measure::Program::populate).
    pub fn populate<S: Scene>(thousands: usize) -> usize {
        let scene = S::build((thousands * 1000).div_ceil(VIEWS_PER_WINDOW));
        Box::leak(Box::new(scene)).view_count()
    }

    #[derive(Clone, Copy, PartialEq)]
    pub enum Event {
        Click,
        Key,
    }

    #[derive(Clone, Copy)]
    pub struct Point {
        x: f64,
        y: f64,
    }

    /// The same 1,000 scattered points each time.
    pub fn points() -> impl Iterator<Item = Point> {
        (0..1000).map(|n| Point { x: f64::from(n * 1237 % 4096), y: f64::from(n * 2903 % 4096) })
    }

    #[derive(Clone, Copy, Default)]
    pub struct Rect {
        x: f64,
        y: f64,
        width: f64,
        height: f64,
    }

    impl Rect {
        pub fn contains(self, point: Point) -> bool {
            (self.x..self.x + self.width).contains(&point.x)
                && (self.y..self.y + self.height).contains(&point.y)
        }

        pub fn inset(self, by: f64) -> Self {
            let (width, height) = (self.width - 2.0 * by, self.height - 2.0 * by);
            Self { x: self.x + by, y: self.y + by, width, height }
        }

        /// One of `count` equal parts, from left to right.
        pub fn column(self, index: usize, count: usize) -> Self {
            let width = self.width / count as f64;
            Self { x: self.x + width * index as f64, width, ..self }
        }

        /// One of `count` equal parts, from top to bottom.
        pub fn row(self, index: usize, count: usize) -> Self {
            let height = self.height / count as f64;
            Self { y: self.y + height * index as f64, height, ..self }
        }

        pub fn checksum(self) -> u64 {
            (self.x + self.y + self.width + self.height) as u64
        }
    }
}
