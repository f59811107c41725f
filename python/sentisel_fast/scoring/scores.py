"""The built-in scores. Each gives one number for each term, and reads like its equation.

A score for any number of classes is given only those that have the term, and adds the others with
``sum_elsewhere``.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from ..common.arrays import Scores
from .frequencies import Frequencies

# A score's keyword parameters become options of `sentisel top`, with these words as their help.
Balance = Annotated[bool, "Even out the sizes of the classes"]
Eta = Annotated[float, "The sparsity threshold"]
Alpha0 = Annotated[float, "The size of the prior, in tokens"]


def ig(f: Frequencies) -> Scores:
    """Information gain: the bits that a term's presence or absence tells about the class."""
    present = f.sum(f.df)
    absent = f.n - present
    elsewhere = _xlog2(f.sum_elsewhere(lambda n_docs: n_docs), f.n, absent)
    bits = _information(f, f.df, present) + _information(f, f.n_docs - f.df, absent) + elsewhere
    return np.maximum(bits / f.n, 0)


def llr(f: Frequencies) -> Scores:
    """The log-likelihood ratio G² of term presence against class (Dunning 1993)."""
    present = f.sum(f.df)
    bits = _information(f, f.df, present) + _information(f, f.n_docs - f.df, f.n - present)
    return np.asarray(np.maximum(2 * np.log(2) * bits, 0))


def saig(f: Frequencies, *, eta: Eta = 0.01, balance: Balance = True) -> Scores:
    """Sparsity adjusted information gain (Ong, Goh and Xu)."""
    if not 0 <= eta <= 1:
        raise ValueError(f"eta is a share of the documents, from 0 to 1, not {eta}.")
    f = f.balanced() if balance else f
    present = f.sum(f.df) / f.n
    sparse_in_one_class = (f.df == 0).any(axis=0) & (present < eta)
    cases_1_and_2 = np.where(f.df > 0, f.tf, _ratio(0.5, f.sum(f.df)))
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
    # For a class's 2 × 2 table, ad − bc is N × DF_c − N_c × DF.
    present = f.sum(f.df)
    squares = f.sum((f.n * f.df - f.n_docs * f.each(present)) ** 2 / (f.n - f.n_docs))
    elsewhere = present**2 * f.sum_elsewhere(lambda n_docs: n_docs**2 / (f.n - n_docs))
    return _ratio(squares + elsewhere, present * (f.n - present))


def dfd(f: Frequencies, *, balance: Balance = True) -> Scores:
    """Document frequency difference."""
    f = f.balanced() if balance else f
    return _ratio(np.abs(f.df[1] - f.df[0]), f.n)


def ocfs(f: Frequencies) -> Scores:
    """Orthogonal centroid feature selection: the spread of the classes' mean term frequencies."""
    mean = f.sum(f.tf) / f.n
    squares = f.sum(f.n_docs * (f.tf / f.n_docs - f.each(mean)) ** 2)
    return np.asarray((squares + mean**2 * f.sum_elsewhere(lambda n_docs: n_docs)) / f.n)


def df(f: Frequencies) -> Scores:
    """Document frequency."""
    return f.sum(f.df)


def bns(f: Frequencies) -> Scores:
    """Bi-normal separation (Forman 2003)."""
    from scipy.special import ndtri

    z: Scores = ndtri(np.clip(f.df / f.n_docs, 0.0005, 0.9995))
    return np.abs(np.diff(z, axis=0)).ravel()


def log_odds(f: Frequencies, *, alpha0: Alpha0 = 500.0) -> Scores:
    """The z-score of the log-odds ratio, with a prior of ``alpha0`` tokens (Monroe et al. 2008)."""
    if not alpha0 > 0:
        raise ValueError(f"alpha0 is the prior's size in tokens and must be above 0, not {alpha0}.")
    alpha = alpha0 * _ratio(f.sum(f.tf), f.sum(f.n_tokens))
    odds = _ratio(f.tf + alpha, (f.n_tokens - f.tf) + (alpha0 - alpha))
    delta = np.log(2) * (_log2(odds[1]) - _log2(odds[0]))
    return _ratio(np.abs(delta), np.sqrt(f.sum(_ratio(1.0, f.tf + alpha))))


def share_of_documents(f: Frequencies) -> Scores:
    return f.df / f.n_docs


def mean_frequency(f: Frequencies) -> Scores:
    return f.tf / f.n_docs


def share_of_tokens(f: Frequencies) -> Scores:
    return _ratio(f.tf, f.n_tokens)


def _ocfs_evidence(f: Frequencies) -> Scores:
    """None from a single document, whose distance from the mean outweighs that of a large class."""
    return np.where(f.df[1] > 1, ocfs(f), 0)


class Favour(NamedTuple):
    """How a term picks its class: the highest ``rate``, among the classes with enough evidence.

    Without evidence, a class of one row would have the highest rate of each word in that row.
    """

    rate: Callable[[Frequencies], Scores] = share_of_documents
    # A score of one class against the rest.
    evidence: Callable[[Frequencies], Scores] = llr
    # As a share of the most evidence that any class has.
    enough: float = 1.0


BY_EVIDENCE = Favour()
# For the scores that compare two rates, and so name the class whose rate is highest.
BY_RATE = Favour(enough=0.1)


class Method(NamedTuple):
    function: Callable[..., Scores]
    # Whether the score compares two classes. Of more, it takes the favoured class and the rest.
    two_class: bool = False
    lowest_is_best: bool = False
    favour: Favour = BY_EVIDENCE

    @property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]


METHODS = {
    "ig": Method(ig),
    "chi2": Method(chi2),
    "saig": Method(saig, two_class=True, favour=BY_RATE),
    "qer": Method(qer, two_class=True, favour=BY_RATE, lowest_is_best=True),
    "dfd": Method(dfd, two_class=True, favour=BY_RATE),
    "ocfs": Method(ocfs, favour=Favour(mean_frequency, _ocfs_evidence)),
    "df": Method(df),
    "bns": Method(bns, two_class=True, favour=BY_RATE),
    "log_odds": Method(log_odds, two_class=True, favour=Favour(share_of_tokens, log_odds, 0.1)),
    "llr": Method(llr, two_class=True),
}


def _ratio(top: Scores | float, bottom: Scores, otherwise: float = 0.0) -> Scores:
    result = np.full(np.broadcast(top, bottom).shape, otherwise)
    np.divide(top, bottom, out=result, where=bottom != 0)
    return result


def _log2(values: Scores) -> Scores:
    """0 for 0, as 0 log 0 is."""
    return np.log2(np.where(values > 0, values, 1.0))


def _xlog2(x: Scores | float, top: Scores, bottom: Scores) -> Scores:
    """x log(top / bottom), of whole numbers that are 0 only where x is."""
    return np.asarray(x * np.log2(np.maximum(top, 1) / np.maximum(bottom, 1)))


def _information(f: Frequencies, joint: Scores, marginal: Scores) -> Scores:
    """N times the bits that one outcome, presence or absence, adds to the mutual information."""
    return f.sum(_xlog2(joint, joint * f.n, f.n_docs * f.each(marginal)))


def _entropy(weights: Scores) -> Scores:
    shares = _ratio(weights, weights.sum(axis=0))
    return np.asarray(-(shares * _log2(shares)).sum(axis=0))
