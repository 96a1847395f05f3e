//! Dominators and loops of a graph whose blocks are in reverse postorder.

use gambol_bytecode::{BlockId, Table};

use super::graph::{Graph, Predecessors, filled};

/// Which blocks lie on every path to which others.
pub struct Dominators {
    pub predecessors: Predecessors,
    /// The nearest dominator of each block but the entry.
    pub parent: Table<BlockId, BlockId>,
    /// The place of each block in a preorder walk of the tree.
    preorder: Table<BlockId, u32>,
    /// The number of blocks that each dominates, itself included.
    dominated: Table<BlockId, u32>,
}

impl Dominators {
    /// Analyses `graph`, by the iteration of Cooper, Harvey and Kennedy.
    pub fn of(graph: &Graph) -> Self {
        let predecessors = graph.predecessors();
        let mut parent = filled(&graph.blocks, BlockId::ENTRY);
        refine(&mut parent, &predecessors, false);
        if graph.has_cycle() {
            while refine(&mut parent, &predecessors, true) {}
        }

        let mut dominated = filled(&graph.blocks, 1);
        for block in graph.blocks.ids().skip(1).rev() {
            dominated[parent[block]] += dominated[block];
        }
        let mut preorder = filled(&graph.blocks, 0);
        let mut next_child = filled(&graph.blocks, 1);
        for block in graph.blocks.ids().skip(1) {
            preorder[block] = next_child[parent[block]];
            next_child[parent[block]] += dominated[block];
            next_child[block] = preorder[block] + 1;
        }
        Self { predecessors, parent, preorder, dominated }
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.preorder[block].wrapping_sub(self.preorder[dominator]) < self.dominated[dominator]
    }

    /// The one block from which the loop at `header` is entered, if there is only one.
    pub fn preheader(&self, header: BlockId) -> Option<BlockId> {
        let mut ways_in = self.predecessors[header].iter().copied().filter(|&source| !self.dominates(header, source));
        ways_in.next().filter(|_| ways_in.next().is_none())
    }

    /// Every block, each followed directly by all that it dominates.
    pub fn tree_order(&self) -> Vec<BlockId> {
        let mut order = vec![BlockId::ENTRY; self.preorder.len()];
        self.preorder.iter().for_each(|(block, &place)| order[place as usize] = block);
        order
    }

    /// Visits each block with each block of its dominance frontier: the joins that it leads to but does not strictly
    /// dominate. All pairs for one join come together, and the joins in order.
    pub fn for_each_frontier(&self, mut visit: impl FnMut(BlockId, BlockId)) {
        let mut seen_for = filled(&self.parent, BlockId::ENTRY);
        for (join, sources) in self.predecessors.iter() {
            for mut block in sources.iter().copied() {
                while block != self.parent[join] && std::mem::replace(&mut seen_for[block], join) != join {
                    visit(block, join);
                    block = self.parent[block];
                }
            }
        }
    }
}

/// Makes the parent of each block the common dominator of its predecessors, and tells whether that changed one.
fn refine(parent: &mut Table<BlockId, BlockId>, predecessors: &Predecessors, with_back_edges: bool) -> bool {
    let mut changed = false;
    for (block, sources) in predecessors.iter().skip(1) {
        // Last first, so that the exits of a long chain of tests climb the chain only once.
        let sources = sources.iter().copied().rev().filter(|&source| with_back_edges || source < block);
        let common = sources.reduce(|mut a, mut b| {
            while a != b {
                (a, b) = (parent[a.max(b)], a.min(b));
            }
            a
        });
        let common = common.unwrap_or(BlockId::ENTRY);
        changed |= std::mem::replace(&mut parent[block], common) != common;
    }
    changed
}

/// The natural loops. Each goes by its header, and the entry stands for the function as a whole.
pub struct Loops {
    /// The innermost loop of each block. That of a header is its own.
    pub innermost: Table<BlockId, BlockId>,
    /// For a header, the loop around its own.
    pub outer: Table<BlockId, BlockId>,
    /// How many loops each block is in.
    pub depth: Table<BlockId, u32>,
    /// Whether every cycle is a natural loop. A function that resumes a task can enter one in the middle.
    pub reducible: bool,
}

impl Loops {
    /// Finds the loops, inner ones first, by walking back from the jumps to each header.
    pub fn of(dominators: &Dominators) -> Self {
        let predecessors = &dominators.predecessors;
        let nowhere = filled(predecessors, BlockId::ENTRY);
        let depth = filled(predecessors, 0);
        let mut loops = Self { innermost: nowhere.clone(), outer: nowhere, depth, reducible: true };
        let mut pending = Vec::new();
        for (header, sources) in predecessors.iter().rev() {
            for &source in sources.iter().filter(|&&source| source >= header) {
                if dominators.dominates(header, source) {
                    loops.innermost[header] = header;
                    pending.push(source);
                } else {
                    loops.reducible = false;
                }
            }
            while let Some(block) = pending.pop() {
                match loops.around(block).last() {
                    Some(outermost) if outermost == header => {}
                    Some(inner) => {
                        loops.outer[inner] = header;
                        pending.extend(&predecessors[inner]);
                    }
                    None => {
                        loops.innermost[block] = header;
                        pending.extend(&predecessors[block]);
                    }
                }
            }
        }
        for block in predecessors.ids().skip(1) {
            let header = loops.innermost[block];
            loops.depth[block] =
                if header == block { loops.depth[loops.outer[block]] + 1 } else { loops.depth[header] };
        }
        loops
    }

    /// Whether a loop starts at `block`.
    pub fn is_header(&self, block: BlockId) -> bool {
        block != BlockId::ENTRY && self.innermost[block] == block
    }

    /// The loops that hold `block`, from the inside out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(self.innermost[block]), |&header| Some(self.outer[header]))
            .take_while(|&header| header != BlockId::ENTRY)
    }

    /// Whether `block` is in the loop that starts at `header`.
    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        self.around(block).any(|around| around == header)
    }
}
