//! Conditions that wait on one another, and which of them can never come true.

pub type Condition = u32;

/// A condition that holds already.
pub const HOLDS: Condition = 0;

pub struct WaitGraph<T> {
    /// For each condition, how many more of those it waits on must come true.
    lacking: Vec<u32>,
    labels: Vec<Option<T>>,
    /// A condition, and one that it waits on.
    edges: Vec<(Condition, Condition)>,
}

impl<T: Copy> WaitGraph<T> {
    pub fn new() -> Self {
        Self { lacking: vec![0], labels: vec![None], edges: Vec::new() }
    }

    /// A condition that holds unless it is told to wait.
    pub fn add(&mut self, label: Option<T>) -> Condition {
        self.lacking.push(0);
        self.labels.push(label);
        self.lacking.len() as Condition - 1
    }

    /// Makes a condition wait for `count` of the others, on top of whatever it waits for already.
    pub fn wait(
        &mut self,
        condition: Condition,
        count: u32,
        others: impl IntoIterator<Item = Condition>,
    ) {
        let enough = self.add(None);
        self.lacking[enough as usize] = count;
        self.edges.extend(others.into_iter().map(|other| (enough, other)));
        self.require(condition, enough);
    }

    pub fn require(&mut self, condition: Condition, other: Condition) {
        if other != HOLDS {
            self.lacking[condition as usize] += 1;
            self.edges.push((condition, other));
        }
    }

    /// Lets come true all that can.
    pub fn solve(&mut self) {
        let mut waiters: Vec<_> =
            self.edges.iter().map(|&(waiter, awaited)| (awaited, waiter)).collect();
        waiters.sort_unstable();
        let mut fulfilled: Vec<Condition> =
            (0..self.lacking.len() as Condition).filter(|&id| !self.is_hopeless(id)).collect();
        while let Some(condition) = fulfilled.pop() {
            for waiter in from(&waiters, condition) {
                let lacking = &mut self.lacking[waiter as usize];
                fulfilled.extend((*lacking == 1).then_some(waiter));
                *lacking = lacking.saturating_sub(1);
            }
        }
        self.edges.retain(|&(waiter, awaited)| {
            self.lacking[waiter as usize] > 0 && self.lacking[awaited as usize] > 0
        });
        self.edges.sort_by_key(|edge| edge.0);
    }

    pub fn is_hopeless(&self, condition: Condition) -> bool {
        self.lacking[condition as usize] > 0
    }

    /// The labels round a cycle of hopeless conditions that `start` waits on, and all the labels that the cycle waits on.
    pub fn cycle(&self, start: Condition) -> Option<(Vec<T>, Vec<T>)> {
        let cycle = self.find_cycle(start)?;
        let mut is_seen = vec![false; self.lacking.len()];
        let (mut pending, mut involved) = (cycle.clone(), Vec::new());
        while let Some(condition) = pending.pop() {
            if !std::mem::replace(&mut is_seen[condition as usize], true) {
                involved.extend(self.labels[condition as usize]);
                pending.extend(from(&self.edges, condition));
            }
        }
        Some((
            cycle.iter().filter_map(|&condition| self.labels[condition as usize]).collect(),
            involved,
        ))
    }

    /// By depth-first search, since a hopeless condition may wait on nothing at all.
    fn find_cycle(&self, start: Condition) -> Option<Vec<Condition>> {
        let (mut is_seen, mut is_on_path) =
            (vec![false; self.lacking.len()], vec![false; self.lacking.len()]);
        let mut path =
            vec![(HOLDS, Box::new(std::iter::once(start)) as Box<dyn Iterator<Item = Condition>>)];
        while let Some((condition, awaited)) = path.last_mut() {
            match awaited.next() {
                Some(next) if is_on_path[next as usize] => {
                    return Some(
                        path.iter().map(|step| step.0).skip_while(|&step| step != next).collect(),
                    );
                }
                Some(next) if !std::mem::replace(&mut is_seen[next as usize], true) => {
                    is_on_path[next as usize] = true;
                    path.push((next, Box::new(from(&self.edges, next))));
                }
                Some(_) => {}
                None => {
                    is_on_path[*condition as usize] = false;
                    path.pop();
                }
            }
        }
        None
    }
}

/// The second of each sorted pair whose first is `first`.
fn from(pairs: &[(Condition, Condition)], first: Condition) -> impl Iterator<Item = Condition> {
    pairs[pairs.partition_point(|pair| pair.0 < first)..]
        .iter()
        .take_while(move |pair| pair.0 == first)
        .map(|pair| pair.1)
}
