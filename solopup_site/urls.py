from django.urls import path
from django.views.generic import RedirectView

from solopup_site.admin.site import site
from solopup_site.api.root import api

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", site.urls),
    path("api/v1/", api.urls),
]
