import typing

from .data.event import Event as Event
from .data.load import load as load
from .inference.diagnostics import FitWarning as FitWarning
from .inference.fit import Fit as Fit
from .models import Beta as Beta
from .models import Cauchy as Cauchy
from .models import Dirichlet as Dirichlet
from .models import Exponential as Exponential
from .models import Fixed as Fixed
from .models import Gamma as Gamma
from .models import HalfCauchy as HalfCauchy
from .models import HalfNormal as HalfNormal
from .models import HalfStudentT as HalfStudentT
from .models import InverseGamma as InverseGamma
from .models import Laplace as Laplace
from .models import Logistic as Logistic
from .models import LogNormal as LogNormal
from .models import Model as Model
from .models import Normal as Normal
from .models import RandomWalk as RandomWalk
from .models import StudentT as StudentT
from .models import Truncated as Truncated
from .models import TruncatedNormal as TruncatedNormal
from .models import Uniform as Uniform
from .models import ZeroSumNormal as ZeroSumNormal
from .models import math as math
from .models import model as model
from .models import spline as spline
from .models import standardize as standardize
from .publish.save import save as save
from .publish.site.function import site as site
from .studies.backtest.function import backtest as backtest
from .studies.calibrate.function import calibrate as calibrate
from .studies.careers import careers as careers
from .studies.check import check as check
from .studies.compare.function import compare as compare
from .studies.elicit.function import elicit as elicit
from .studies.explore import explore as explore
from .studies.fit.function import fit as fit
from .studies.fit.loading import load_fit as load_fit
from .studies.forecast.function import forecast as forecast
from .studies.forecast.result import Forecast as Forecast
from .studies.match import match as match
from .studies.ratings.function import ratings as ratings
from .studies.season.function import season as season
from .studies.sensitivity.function import sensitivity as sensitivity
from .studies.simulate import simulate as simulate
from .studies.standings.function import standings as standings
from .studies.timeline import timeline as timeline
from .studies.tournaments import tournaments as tournaments
from .system.errors import InputError as InputError

__version__: str

@typing.overload
def models(name: None = None) -> dict[str, Model]: ...
@typing.overload
def models(name: Model | str) -> Model: ...
