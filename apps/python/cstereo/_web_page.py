"""The page of `cstereo live --web`, for a program's own pipeline."""

import atexit
from typing import Callable, Dict, Optional, Union

from ._errors import Error
from ._libraries import libraries
from ._options import value_of
from ._pipeline import Pipeline


class WebPage:
    """Shows a pipeline's Frames in a browser, where its settings can be changed too.

        print(WebPage(pipeline, 8080).url)

    `where` is a port of this machine alone, or "ADDRESS:PORT", for which `url` holds a token. The
    page is served on a thread of its own, until it is closed or the program ends. While someone
    watches, the pipeline also computes what they look at, but its Frames have only their outputs.

    A viewer's setting is a call such as `change(preset="fast")` on that thread, which may raise to
    refuse. It is `pipeline.change`, unless you give a function that leads there.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        where: Union[int, str],
        *,
        change: Optional[Callable[..., object]] = None,
    ) -> None:
        if not isinstance(pipeline, Pipeline):
            raise TypeError(f"pipeline is of type {type(pipeline).__name__}, not a Pipeline")
        self._pipeline = pipeline
        self._change = change or pipeline.change
        with pipeline._lock:
            if pipeline._page:
                raise Error("this pipeline has a page already: close that one first")
            settings = pipeline._pipeline.settings()
            self._page = libraries("WebPage").WebPage(str(where), settings, self._apply)
            pipeline._page = self._page
        self.url: str = self._page.url()
        atexit.register(self.close)

    def close(self) -> None:
        """Stops serving. So does the end of a `with` block."""
        with self._pipeline._lock:
            if self._pipeline._page is not self._page:
                return
            self._pipeline._page = None
        self._page.close()
        atexit.unregister(self.close)

    def __enter__(self) -> "WebPage":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _apply(self, name: str, text: str) -> Dict[str, str]:
        self._change(**{name: value_of(name, text)})
        with self._pipeline._lock:
            return self._pipeline._pipeline.settings()
