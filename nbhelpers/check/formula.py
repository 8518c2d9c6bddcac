"""Step 2 of reading a formula: the denominator and the prior, from each class's constant."""

from collections.abc import Iterable, Iterator
from itertools import chain, product

import numpy as np

from . import program as ways
from .assignment import Assignment
from .fitting import Fit, Fitter
from .program import Program, Way
from .scores import Scores
from .terms import MUCH_BETTER, find_terms, with_other_counts

SAMPLE_SIZE = 32  # test images, on which programs are tried before all are scored
WORTH_FITTING = 100  # times the error of the terms
SINGLE_ERROR = 6e-5  # of a score that was summed in single precision, relative to its size
# Such scores are off by up to so many times their scatter, if rounding hides it and if not.
HIDDEN_BIAS, SEEN_BIAS = 8, 50


class FormulaReader:
    """Fits the terms when it is made. `read` then finds what gives the constants."""

    def __init__(self, scores: Scores, assignment: Assignment) -> None:
        self.assignment = assignment
        self.scores = scores
        self.inner = scores.part(np.arange(1, len(scores.rows) - 1))
        most_known = np.argsort(-self.inner.known.sum(axis=1), kind="stable")
        sample = self.inner.part(most_known[:SAMPLE_SIZE])
        self.sample = Fitter(sample, assignment)
        self.terms = find_terms(self.sample)

        # The program's own arithmetic may be coarser than its printing.
        size = np.median(np.abs(assignment.scores(self.terms.program, sample.rows)[sample.known]))
        scatter = self.terms.error * np.median(sample.tolerance[sample.known])
        self.noise = SINGLE_ERROR * size
        self.is_single = self.terms.error > MUCH_BETTER
        if not scores.is_relative:  # the few posteriors in the sample may hide the scatter
            self.noise = min(self.noise, scatter * (SEEN_BIAS if self.is_single else HIDDEN_BIAS))

    def read(self) -> list[Fit]:
        """The simplest programs that give every score. Mostly there is one, or none."""
        if self.terms.excess > self.noise:
            return self._simplest(self._with_integers())
        terms = self.terms.program
        named = self._simplest(self._named(terms))
        if named and named[0].error <= MUCH_BETTER * self.terms.error:
            return named

        # Some changes show only in the constants, such as one more column of blank pixels.
        others = [
            terms,
            terms._replace(blanks=ways.COMPLEMENT),
            *with_other_counts(terms, self.assignment),
        ]
        alike = [fit.program for fit in map(self.sample.fit, others) if self._is_near(fit)]
        denominators = [terms._replace(denominator=way) for way in ways.DENOMINATORS]
        one_number = chain(self._fitted_denominators(), *map(self._fitted_priors, denominators))
        # From the most specific explanations to the least.
        return (
            self._simplest(chain(*map(self._named, alike)))
            or self._simplest(one_number)
            or self._simplest(self._fitted_priors(terms))
            # Only a rule for blanks shows the denominator apart from the constants.
            or self._simplest(denominators if terms.blanks != ways.COUNTED else [])
            or self._simplest([terms])
        )

    def slips(self, program: Program) -> list[str]:
        """The program's, and those that show in which scores are missing."""
        slips = program.slips
        predicted = self.assignment.scores(program, self.scores.rows)
        if np.isfinite(predicted[self.scores.vanished]).any():
            slips.append("underflow")
        if len(self.scores.rows) < len(self.assignment.all_rows) and not program.order.test_shift:
            slips.append("last-image-lost")
        return list(dict.fromkeys(slips))

    def whole(self, program: Program) -> Fitter:
        """All the scores. A shifted order may have anything at its ends."""
        return Fitter(self.inner if program.order.test_shift else self.scores, self.assignment)

    def _named(self, terms: Program) -> Iterator[Program]:
        for denominator, prior in product(ways.DENOMINATORS, ways.PRIORS):
            yield terms._replace(denominator=denominator, prior=prior)

    def _fitted_denominators(self) -> Iterator[Program]:
        has_two_classes = len(self.terms.constants) == 2  # then a second slip may fit by chance
        for prior in [ways.SHARES] if has_two_classes else ways.PRIORS:
            program = self.terms.program._replace(prior=prior)
            # Dividing each of the F likelihoods by a factor takes F · log(factor) off the score.
            too_much = (self.assignment.prior_terms(program) - self.terms.constants) / program.scale
            factor = np.exp(too_much / self.assignment.model(program).n_features)
            yield from self.assignment.with_fitted_denominators(program, factor)

    def _fitted_priors(self, terms: Program) -> Iterator[Program]:
        N = self.assignment.model(terms).N
        log_prior = self.sample.compare(terms).constants / terms.scale
        prior = np.exp(log_prior)
        log_shares = np.log(N / N.sum())
        power = np.mean(log_prior / log_shares)
        priors = {f"P(c) = (N / total) ^ {power:.4g}": power * log_shares}
        for added, text in (0, "N"), (1, "(N + 1)"), (terms.k, "(N + k)"):
            total = np.mean((N + added) / prior)
            if 1 < total < 2 * N.sum():  # some number of images
                priors[f"P(c) = {text} / {total:.4g}"] = np.log((N + added) / total)
        if not self.scores.is_relative:  # where any constants would pass for shares
            priors["P(c) is another share"] = np.log(prior / prior.sum())
        for text, logs in priors.items():
            yield terms._replace(prior=Way("wrong-prior", lambda m, k, x=logs: x, text))

    def _with_integers(self) -> Iterator[Program]:
        """Cutting off decimals leaves no slope to follow, so each round k is tried."""
        if (self.sample.scores.logs % 1 == 0).all():
            priors = ways.SHARES, ways.NO_PRIOR
            for k, scale, prior in product(ways.ROUND_KS, self.scores.scales, priors):
                yield Program(terms=ways.INTEGERS, prior=prior, k=k, scale=scale)

    def _is_near(self, fit: Fit) -> bool:
        return fit.error <= WORTH_FITTING * self.terms.error

    def _simplest(self, programs: Iterable[Program]) -> list[Fit]:
        """Of those that give every score, the ones with the fewest slips."""
        nearest: dict[tuple[str, ...], Program] = {}  # for each set of slips
        for fit in sorted(map(self.sample.compare, programs), key=lambda fit: fit.error):
            if self._is_near(fit):
                nearest.setdefault(tuple(fit.program.slips), fit.program)
        fits = self._best([self.sample.fit(program) for program in nearest.values()])
        fits = [self.whole(fit.program).fit(fit.program) for fit in fits]
        fits = self._best([fit for fit in fits if self._explains_lost(fit.program)])

        n_slips = [len(self.slips(fit.program)) for fit in fits]
        return [fit for fit, n in zip(fits, n_slips, strict=True) if n == min(n_slips)]

    def _best(self, fits: list[Fit]) -> list[Fit]:
        fits = [fit for fit in fits if fit.excess <= self.noise]
        if self.is_single:  # then the nearest may be so by chance
            return fits
        least = min((fit.error for fit in fits), default=1)
        return [fit for fit in fits if fit.error <= MUCH_BETTER * least]

    def _explains_lost(self, program: Program) -> bool:
        scores = self.whole(program).scores
        return scores.may_lose(self.assignment.scores(program, scores.rows))
