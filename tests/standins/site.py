"""A loopback web site, for the bot's own downloads."""

from aiohttp import web

from tests.standins.server import Server


class Site(Server):
    def __init__(self):
        self.handlers = {}
        self.requests = []

    def routes(self):
        return [web.route("*", "/{path:.*}", self._any)]

    def handle(self, path, handler):
        """Returns the URL."""
        self.handlers[path.partition("?")[0]] = handler
        return self.url + path

    def serve(self, path, body, content_type="text/html", **options):
        async def handler(_):
            data = body.encode() if isinstance(body, str) else body
            return web.Response(body=data, content_type=content_type, **options)

        return self.handle(path, handler)

    def redirect(self, path, target):
        return self.serve(path, "", status=302, headers={"Location": target})

    @property
    def paths(self):
        return [request.raw_path for request in self.requests if request.path != "/robots.txt"]

    async def _any(self, request):
        self.requests.append(request)
        handler = self.handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404)
