"""The built-in scores. Each gives one number for each term, and reads like its equation."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Scores


@dataclass(frozen=True)
class Frequencies:
    """Counts as floats, since their products pass 64 bits. Rows are classes, columns terms.

    ``n_docs`` and ``n_tokens`` have one column, or one for each term where each term has its own
    split into two classes. With two rows, the second is the positive class.
    """

    df: Scores
    tf: Scores
    n_docs: Scores
    n_tokens: Scores

    @property
    def n(self) -> Scores:
        return _sum(self.n_docs)

    def balanced(self) -> "Frequencies":
        """As if the classes were of equal size, which QER, SAIG and DFD assume."""
        mean = self.n_docs.mean(axis=0)
        sizes = np.broadcast_to(mean, self.n_docs.shape)
        # Multiplying first keeps a term that is in every document exactly so.
        df, tf, tokens = (x * mean / self.n_docs for x in (self.df, self.tf, self.n_tokens))
        return Frequencies(df, tf, sizes, tokens)

    def against_rest(self, classes: NDArray[np.intp]) -> "Frequencies":
        """For each term, its class in ``classes`` as positive and all the others as negative."""

        def split(counts: Scores) -> Scores:
            own = np.take_along_axis(counts, classes[np.newaxis], axis=0)[0]
            return np.stack([_sum(counts) - own, own])

        return Frequencies(*map(split, (self.df, self.tf, self.n_docs, self.n_tokens)))


# A score's keyword parameters become options of `sentisel top`, with these words as their help.
Balance = Annotated[bool, "Even out the sizes of the classes"]
Eta = Annotated[float, "The sparsity threshold"]
Alpha0 = Annotated[float, "The size of the prior, in tokens"]


def ig(f: Frequencies) -> Scores:
    """Information gain: the bits that a term's presence or absence tells about the class."""

    def information(joint: Scores) -> Scores:
        return _sum(joint / f.n * _log2(_ratio(joint * f.n, f.n_docs * _sum(joint))))

    return np.maximum(information(f.df) + information(f.n_docs - f.df), 0)


def saig(f: Frequencies, *, eta: Eta = 0.01, balance: Balance = True) -> Scores:
    """Sparsity adjusted information gain (Ong, Goh and Xu)."""
    if not 0 <= eta <= 1:
        raise ValueError(f"eta is a share of the documents, from 0 to 1, not {eta}.")
    f = f.balanced() if balance else f
    present = _sum(f.df) / f.n
    sparse_in_one_class = (f.df == 0).any(axis=0) & (present < eta)
    cases_1_and_2 = np.where(f.df > 0, f.tf, _ratio(0.5, _sum(f.df)))
    # The paper also divides A and B by TF and DF, which cancels in A / (A + B).
    case_3 = f.df * f.tf
    a_and_b = np.where(sparse_in_one_class, cases_1_and_2, case_3)
    absent = f.n_docs - f.df
    return _entropy(f.n_docs) - present * _entropy(a_and_b) - (1 - present) * _entropy(absent)


def qer(f: Frequencies, *, balance: Balance = True) -> Scores:
    """Query expansion ranking (Parlar, Özel and Song). Lowest is best."""
    f = f.balanced() if balance else f
    p = (f.df[1] + 0.5) / (f.n_docs[1] + 1)
    q = (f.df[0] + 0.5) / (f.n_docs[0] + 0.5)
    return _ratio(p + q, np.abs(p - q), otherwise=np.inf)


def chi2(f: Frequencies) -> Scores:
    """Pearson's chi-squared of term presence against class, weighted by class share."""
    a, b = f.df, _sum(f.df) - f.df
    c, d = f.n_docs - a, f.n - f.n_docs - b
    per_class = _ratio(f.n * (a * d - c * b) ** 2, (a + c) * (b + d) * (a + b) * (c + d))
    return _sum(f.n_docs / f.n * per_class)


def dfd(f: Frequencies, *, balance: Balance = True) -> Scores:
    """Document frequency difference."""
    f = f.balanced() if balance else f
    return _ratio(np.abs(f.df[1] - f.df[0]), f.n)


def ocfs(f: Frequencies) -> Scores:
    """Orthogonal centroid feature selection: the spread of the classes' mean term frequencies."""
    return _sum(f.n_docs / f.n * (f.tf / f.n_docs - _sum(f.tf) / f.n) ** 2)


def df(f: Frequencies) -> Scores:
    """Document frequency."""
    return _sum(f.df)


def bns(f: Frequencies) -> Scores:
    """Bi-normal separation (Forman 2003)."""
    from scipy.special import ndtri

    z: Scores = ndtri(np.clip(f.df / f.n_docs, 0.0005, 0.9995))
    return np.abs(np.diff(z, axis=0)).ravel()


def log_odds(f: Frequencies, *, alpha0: Alpha0 = 500.0) -> Scores:
    """The z-score of the log-odds ratio, with a prior of ``alpha0`` tokens (Monroe et al. 2008)."""
    if not alpha0 > 0:
        raise ValueError(f"alpha0 is the prior's size in tokens and must be above 0, not {alpha0}.")
    alpha = alpha0 * _ratio(_sum(f.tf), _sum(f.n_tokens))
    odds = _ratio(f.tf + alpha, (f.n_tokens - f.tf) + (alpha0 - alpha))
    delta = np.log(2) * (_log2(odds[1]) - _log2(odds[0]))
    return _ratio(np.abs(delta), np.sqrt(_sum(_ratio(1.0, f.tf + alpha))))


def share_of_documents(f: Frequencies) -> Scores:
    return f.df / f.n_docs


def mean_frequency(f: Frequencies) -> Scores:
    return f.tf / f.n_docs


def share_of_tokens(f: Frequencies) -> Scores:
    return _ratio(f.tf, f.n_tokens)


Rate = Callable[[Frequencies], Scores]


class Method(NamedTuple):
    function: Callable[..., Scores]
    two_class: bool = False
    lowest_is_best: bool = False
    # What the score compares between classes. A term favours the class in which it is highest.
    rate: Rate = share_of_documents

    @property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]


METHODS = {
    "ig": Method(ig),
    "chi2": Method(chi2),
    "saig": Method(saig, two_class=True),
    "qer": Method(qer, two_class=True, lowest_is_best=True),
    "dfd": Method(dfd, two_class=True),
    "ocfs": Method(ocfs, rate=mean_frequency),
    "df": Method(df),
    "bns": Method(bns, two_class=True),
    "log_odds": Method(log_odds, two_class=True, rate=share_of_tokens),
}


def _sum(values: Scores) -> Scores:
    """Over the classes."""
    return np.asarray(values.sum(axis=0))


def _ratio(top: Scores | float, bottom: Scores, otherwise: float = 0.0) -> Scores:
    result = np.full(np.broadcast(top, bottom).shape, otherwise)
    np.divide(top, bottom, out=result, where=bottom != 0)
    return result


def _log2(values: Scores) -> Scores:
    """0 for 0, as 0 log 0 is."""
    return np.log2(np.where(values > 0, values, 1.0))


def _entropy(weights: Scores) -> Scores:
    shares = _ratio(weights, _sum(weights))
    return -_sum(shares * _log2(shares))
