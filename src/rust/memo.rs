//! Answers that are worked out once. They name nodes by number, since a node borrows the program that keeps them.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::{Node, Program};

#[derive(Default)]
pub struct Memo(Mutex<HashMap<u32, Vec<(usize, u32)>>>);

impl Memo {
    /// The nodes that `work` gives for `question`, a node of the file that owns this memo.
    pub fn nodes<'a>(
        &self,
        program: &'a Program,
        question: Node<'a>,
        work: impl FnOnce() -> Vec<Node<'a>>,
    ) -> Vec<Node<'a>> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, index) = question.key();
        if let Some(keys) = known().get(&index) {
            return keys.iter().filter_map(|&key| program.node(key)).collect();
        }
        // The lock is free meanwhile, as the work may ask another question.
        let answer = work();
        known().insert(index, answer.iter().map(|node| node.key()).collect());
        answer
    }
}
