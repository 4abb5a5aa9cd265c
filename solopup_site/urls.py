from django.urls import path

from solopup_site.api.root import api

urlpatterns = [path("api/v1/", api.urls)]
