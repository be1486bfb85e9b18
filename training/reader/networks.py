"""The reader's networks, in torch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from repv.rules.composer import STATE_SIZE, STEP_CODES
from repv.rules.encoder import MAX_PIECES, NEVER, WIDTH, Text, embed, pack
from repv.rules.lexicon import CLUES, KINDS
from repv.rules.literals import BOUNDS, SIGN_TESTS, Mark, Measure
from repv.rules.phrases import TAGS
from repv.rules.tree import Act, Use
from repv.rules.views import SMALL, VIEWS, Views, mean

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
HEADS = 12


class Layer(nn.Module):
    """A layer of BERT, in as few operations as it takes."""

    def __init__(self, bert: nn.Module) -> None:
        super().__init__()
        own = bert.attention.self
        scaled = (own.query, (WIDTH // HEADS) ** -0.5), (own.key, 1), (own.value, 1)
        self.project = nn.Linear(WIDTH, 3 * WIDTH)
        self.project.weight.data = torch.cat([part.weight.data * by for part, by in scaled])
        self.project.bias.data = torch.cat([part.bias.data * by for part, by in scaled])
        self.merge, self.merged = bert.attention.output.dense, bert.attention.output.LayerNorm
        self.up, self.down = bert.intermediate.dense, bert.output.dense
        self.norm = bert.output.LayerNorm

    def forward(self, x: Tensor, apart: Tensor) -> Tensor:
        heads = self.project(x).reshape(x.shape[0], -1, 3 * HEADS, WIDTH // HEADS).transpose(1, 2)
        query, key, value = heads.split(HEADS, 1)
        # torch's own attention takes several times as long to train on a CPU.
        with torch.autocast("cpu", enabled=False):
            seen = (query.float() @ key.float().transpose(2, 3) + apart).softmax(-1) @ value.float()
        x = self.merged(x + self.merge(seen.transpose(1, 2).reshape(x.shape[0], -1, WIDTH)))
        return self.norm(x + self.down(functional.gelu(self.up(x))))


def _apart(rows: Tensor) -> Tensor:
    """What keeps the texts of one row from attending to each other."""
    return (rows[2][:, None, :, None] != rows[2][:, None, None, :]) * NEVER


class Encoder(nn.Module):
    """MiniLM over packed rows, less its table of word pieces, which is shared and stays fixed."""

    def __init__(self) -> None:
        super().__init__()
        bert = AutoModel.from_pretrained(BASE_MODEL)
        start = bert.embeddings
        positions = start.position_embeddings.weight + start.token_type_embeddings.weight[0]
        self.positions = nn.Parameter(positions[:MAX_PIECES].detach())
        self.norm = start.LayerNorm
        self.layers = nn.ModuleList(map(Layer, bert.encoder.layer))

    def forward(self, x: Tensor, rows: Tensor, start: int = 0, stop: int | None = None) -> Tensor:
        if not start:
            x = self.norm(x + self.positions[rows[1]])
        apart = _apart(rows)
        for layer in self.layers[start:stop]:
            x = layer(x, apart)
        return x


def dropout(x: Tensor, share: float, training: bool) -> Tensor:
    """Drops the same features from all cells of a row, which saves drawing a number for each."""
    if not training:
        return x
    return x * functional.dropout(x.new_ones(x.shape[0], *[1] * (x.dim() - 2), x.shape[-1]), share)


def packed(texts: list[Text]) -> tuple[Tensor, ...]:
    """The pieces' vectors, then the fields of `Packed`."""
    laid = pack(texts)
    return tuple(map(torch.from_numpy, (embed(laid.rows[0]), *laid)))


class Parser(nn.Module):
    """Gives each piece its vector in the rule, and its tag scores."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.tags = nn.Sequential(nn.Linear(WIDTH, 128), nn.GELU(), nn.Linear(128, len(TAGS)))

    def forward(self, vectors: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        if self.training:
            vectors = vectors + 0.012 * torch.randn_like(vectors)
        states = self.encoder(vectors, rows)
        return states, self.tags(dropout(states, 0.1, self.training)).float()


class Marker(nn.Module):
    """Makes the composer's memory, once it is known where the phrases are and of what kinds."""

    def __init__(self) -> None:
        super().__init__()
        self.marks = nn.Embedding(2 * len(Mark), WIDTH)
        nn.init.normal_(self.marks.weight, std=0.1)
        self.layer = Layer(AutoModel.from_pretrained(BASE_MODEL).encoder.layer[3])
        self.mark_memory = nn.Embedding(2 * len(Mark), STATE_SIZE)
        nn.init.normal_(self.mark_memory.weight, std=0.3)
        self.memory = nn.Linear(WIDTH, STATE_SIZE)
        self.norm = nn.LayerNorm(STATE_SIZE)

    def forward(self, states: Tensor, rows: Tensor) -> Tensor:
        marked = self.layer(states + self.marks(rows[3]), _apart(rows))
        states = dropout(states + marked, 0.1, self.training)
        return self.norm(self.memory(states) + self.mark_memory(rows[3]))


class Recurrence(nn.Module):
    """A GRU from plain products, which unlike ONNX's own can be quantised."""

    def __init__(self) -> None:
        super().__init__()
        self.given, self.kept = (nn.Linear(STATE_SIZE, 3 * STATE_SIZE) for _ in range(2))

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The state after each step, and after the last."""
        given, states = self.given(x).float(), []
        single = torch.jit.is_tracing()  # the exported network takes one step at a time
        for step in [given] if single else given.split(1, 1):
            (gates, new), (more, old) = (
                each.split([2 * STATE_SIZE, STATE_SIZE], -1) for each in (step, self.kept(state))
            )
            reset, keep = (gates + more).sigmoid().split(STATE_SIZE, -1)
            new = (new + reset * old).tanh()
            state = new + keep * (state - new)
            states.append(state)
        return state if single else torch.cat(states, 1), state


def _in_rows_of(x: Tensor, size: int) -> Tensor:
    return x.reshape(x.shape[0], -1, size)


class Composer(nn.Module):
    """Two GRU layers, each followed by attention to the rule, that score the next action.

    It runs once for each action, so the number of its operations matters more than their size.
    """

    def __init__(self) -> None:
        super().__init__()
        size = STATE_SIZE
        self.steps = nn.Embedding(STEP_CODES, size)
        self.slots = nn.Linear(2 * size, size)
        self.grus = nn.ModuleList(Recurrence() for _ in range(2))
        self.queries = nn.ModuleList(nn.Linear(size, 2 * size) for _ in range(2))
        self.merges = nn.ModuleList(nn.Linear(3 * size, size) for _ in range(2))
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(2))
        self.keys = nn.Linear(size, size)
        self.flags = nn.Linear(2, size)
        self.query = nn.Linear(size, size)
        self.fixed = nn.Linear(size, len(Act))
        self.pointed = nn.Linear(size, len(Use))

    def forward(
        self,
        memory: Tensor,
        slots: Tensor,
        absent: Tensor,
        steps: Tensor,
        flags: Tensor,
        hidden: Tensor,
        mask: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """The first three and `mask` are about the rule, and may have one row for a whole beam."""
        size = STATE_SIZE
        named = _in_rows_of(flags[:, :, :2] @ slots, 2 * size)
        x, after = self.steps(steps).mean(2) + self.slots(named), []
        for layer, before in enumerate(hidden.split(size, -1)):
            out, state = self.grus[layer](dropout(x, 0.15, self.training), before)
            after.append(state)
            x = x + out
            scores = _in_rows_of(self.queries[layer](x), size) @ memory.transpose(1, 2) / size**0.5
            if mask is not None:
                scores = scores + (1 - mask[:, None]) * NEVER
            seen = _in_rows_of(scores.softmax(-1) @ memory, 2 * size)
            both = dropout(torch.cat([out, seen], -1), 0.15, self.training)
            x = self.norms[layer](x + functional.gelu(self.merges[layer](both)))
        pairs = self.query(x)[:, :, None] + self.keys(slots)
        pairs = functional.gelu(pairs + self.flags(flags[:, :, 1:].transpose(2, 3)))
        pointed = self.pointed(pairs).float() + absent
        pointed = pointed.reshape(pointed.shape[0], pointed.shape[1], -1)
        scores = torch.cat([self.fixed(x).float(), pointed], -1)
        return scores.log_softmax(-1), torch.cat(after, -1)


FIXED = 3  # layers of the grounder that stay as they were pretrained


class Grounder(nn.Module):
    """Gives each piece its vector in context and out of it, a short vector, and some weights."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.short = nn.Linear(WIDTH, SMALL + VIEWS)
        for fixed in (self.encoder.positions, self.encoder.norm, self.encoder.layers[:FIXED]):
            fixed.requires_grad_(False)
        self.seen: dict[tuple[int, ...], Tensor] = {}

    def forward(self, vectors: Tensor, rows: Tensor) -> Tensor:
        return self._top(self.encoder(vectors, rows), vectors)

    def encode(self, texts: list[Text]) -> tuple[Tensor, Tensor, Tensor]:
        """Like `encode`, but it remembers what the fixed layers gave."""
        distinct = {tuple(text.pieces): text for text in texts}
        order = [list(distinct).index(tuple(text.pieces)) for text in texts]
        texts = list(distinct.values())
        if new := [text for text in texts if tuple(text.pieces) not in self.seen]:
            vectors, rows, index, _ = packed(new)
            states = self.encoder(vectors, rows, stop=FIXED).bfloat16().flatten(0, 1)
            for text, cells in zip(new, index, strict=True):
                self.seen[tuple(text.pieces)] = states[cells[: len(text.pieces)]]
        vectors, rows, index, mask = packed(texts)
        lower = torch.zeros_like(vectors)
        lower.view(-1, WIDTH)[index[mask > 0]] = torch.cat(
            [self.seen[tuple(t.pieces)] for t in texts]
        ).float()
        return (
            self._top(self.encoder(dropout(lower, 0.1, self.training), rows, start=FIXED), vectors),
            index[order],
            mask[order],
        )

    def _top(self, states: Tensor, vectors: Tensor) -> Tensor:
        alone = functional.normalize(vectors, dim=-1)
        short = self.short(dropout(states * 2, 0.1, self.training)).float()
        return torch.cat([functional.normalize(states, dim=-1), alone, short], -1).flatten(0, 1)


def _unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors[..., :WIDTH].float(), dim=-1)


class Matcher(nn.Module):
    """Scores each form of each entry for each phrase, from what each leaves the other to explain.

    The alignment of words follows Parikh et al. (2016), "A decomposable attention model".
    """

    def __init__(self) -> None:
        super().__init__()
        size = 256
        self.scale = nn.Parameter(torch.tensor([1.0, 0.3]))
        self.plain = nn.Linear(4 * VIEWS + 6 + CLUES, size)
        self.pair = nn.Linear(6 * SMALL, size)
        self.phrase = nn.Linear(3 * SMALL, size)
        self.sense = nn.Linear(2 * SMALL, SMALL)
        self.agreement = nn.Linear(SMALL, 2 + len(Measure))
        self.stance = nn.Linear(CLUES, 2 + len(Measure))
        self.wording = nn.Linear(2 * SMALL + 4, len(BOUNDS))
        self.entry = nn.Linear(SMALL, size)
        self.hidden = nn.Sequential(nn.GELU(), nn.Dropout(0.1), nn.Linear(size, size), nn.GELU())
        self.sizes = [1, 2, len(SIGN_TESTS) + 2, len(BOUNDS), len(Measure)]
        self.kinds = nn.Linear(KINDS, size)
        self.first = nn.Linear(size, 1)
        self.family = nn.Sequential(nn.Linear(2 * size + 1, size), nn.GELU())
        self.out = nn.Linear(size, sum(self.sizes))
        self.direct = nn.Linear(4 * VIEWS + 6 + CLUES, KINDS)
        self.suits = nn.Linear(3 * SMALL, KINDS)
        self.edges = nn.Sequential(nn.Linear(SMALL + 2, 64), nn.GELU(), nn.Linear(64, 2))
        self.several = nn.Sequential(nn.Linear(2 * size + 2, 64), nn.GELU(), nn.Linear(64, 1))
        self.drop = nn.Dropout(0.15)
        for quiet in (self.direct, self.suits, self.stance):
            nn.init.zeros_(quiet.weight)

    def forward(
        self,
        phrases: Sequence[Tensor],
        entries: Sequence[Tensor],
        rules: Tensor,
        rule_mask: Tensor,
        inside: Tensor,
        kin: Tensor,
        clues: Tensor,
        allowed: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Log chances of each (entry, form), then of nothing; scores for a string's ends; and the
        log odds that the phrase speaks of several things."""
        short = slice(2 * WIDTH, 2 * WIDTH + SMALL)
        phrases, entries = Views(*phrases), Views(*entries)
        phrase, entry = phrases.mean, entries.mean
        context, rule = mean(rules, inside), mean(rules, rule_mask)
        cosines = [
            _unit(x).expand_as(_unit(phrase)) @ _unit(entry).T for x in (phrase, context, rule)
        ]
        covered, left = _align(phrases, entries)
        alike = torch.stack(cosines, -1) * 3
        plain = torch.cat([covered * 2, alike, alike - alike.amax(1, keepdim=True), clues], -1)
        # Two texts agree if both or neither are on the negative side: "off", "clear", "nobody".
        whole = [torch.cat([x.short[:, 0], x.mean[:, short]], -1) for x in (phrases, entries)]
        agree = self.sense(whole[0]).tanh()[:, None] * self.sense(whole[1]).tanh()[None]
        p, c, e = phrase[:, None, short], context[:, None, short], entry[None, :, short]
        pair = torch.cat([p * e, (p - e).abs(), c * e, left, agree], -1)
        x = (
            self.plain(plain)
            + self.pair(dropout(pair, 0.15, self.training))
            + self.entry(self.drop(e))
        )
        own, kinds = self.drop(torch.cat([whole[0][:, None], c], -1)), clues[..., -KINDS:]
        x = self.hidden((x + self.phrase(own)) * (1 + self.kinds(kinds)))
        near = 10 * (torch.stack(cosines[:2], -1) * self.scale).sum(-1) - 5
        direct = ((2 * self.direct(plain) + self.suits(own)) * kinds).float().sum(-1)
        first = near + direct + self.first(x)[..., 0].float()
        # Words that suit one entry are evidence for its kin too.
        related = first[:, None] + (~kin) * NEVER
        lead = (related.logsumexp(-1) - first)[..., None] / 4
        x = x + self.family(torch.cat([x, related.softmax(-1) @ x, lead], -1))
        fit, polarity, test, bound, measure = self.out(x).float().split(self.sizes, -1)
        fit = fit + first[..., None]
        sides = self.agreement(agree) + 3 * self.stance(clues)
        polarity = (polarity + sides[..., :2]).log_softmax(-1)
        measure = (measure + sides[..., 2:]).log_softmax(-1)
        bound = (
            bound
            + self.wording(torch.cat([whole[0], 6 * clues[:, 0, -KINDS - 4 : -KINDS]], -1))[:, None]
        ).log_softmax(-1)
        signs = test[..., :3, None] + polarity[..., None, :]
        bounds = test[..., 4:, None] + bound[..., None] + measure[..., None, :]
        forms = torch.cat([polarity, signs.flatten(2), test[..., 3:4], bounds.flatten(2)], -1)
        barred = (~allowed) * NEVER
        scores = (fit + (forms + barred).log_softmax(-1) + barred).flatten(1)
        scores = torch.cat([scores, torch.zeros_like(scores[:, :1])], -1).log_softmax(-1)
        pieces = rules[..., short] + torch.zeros_like(inside)[..., None]
        before = (inside.cumsum(-1) == 0).to(inside.dtype)
        edges = self.edges(torch.cat([pieces, 3 * inside[..., None], before[..., None]], -1))
        edges = edges.float() + (3 * inside + (1 - rule_mask) * NEVER)[..., None]
        return scores, edges, self._several(x, fit[..., 0], kin)

    def _several(self, x: Tensor, fit: Tensor, kin: Tensor) -> Tensor:
        """Judges by the best entry, and by the best of those that are no kin of it."""
        rivals = fit - 30 * (fit.softmax(-1)[..., None] * kin).sum(1)
        both = torch.stack([fit, rivals], 1).detach()
        seen = (both.softmax(-1) @ x.float()).flatten(1)
        return self.several(torch.cat([seen, both.logsumexp(-1) / 8], -1))[:, 0].float()


def _align(phrases: Views, entries: Views) -> tuple[Tensor, Tensor]:
    """How well each side's words are matched by the other's, and the words that are not."""
    forth, back = [], []
    for ours, theirs in ((phrases.in_context, entries.in_context), (phrases.alone, entries.alone)):
        alike = theirs.flatten(0, 1) @ ours.flatten(0, 1).T
        alike = alike.reshape(*entries.mask.shape, *phrases.mask.shape).float()
        forth.append(alike.amax(1).transpose(0, 1))
        back.append(alike.amax(3).transpose(1, 2))
    covered, left = [], []
    for side, best in ((phrases, forth), (entries, back)):
        weights = (2 * side.weights + (1 - side.mask[..., None]) * NEVER).softmax(1)
        covered.append(torch.cat([match @ weights for match in best], -1))
        unmatched = (1 - (best[0] + best[1]) / 2) * weights[:, None, :, 0]
        left.append(2 * unmatched @ side.short)
    return (
        torch.cat([covered[0], covered[1].transpose(0, 1)], -1),
        torch.cat([left[0], left[1].transpose(0, 1)], -1),
    )
